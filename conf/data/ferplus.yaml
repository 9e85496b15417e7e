# FER2013's pictures, trained on the shares of ten people's votes and scored by their majority.
defaults:
  - fer2013
  - _self_

name: ferplus
sources:
  fer2013:
    downloads:
      votes:
        name: fer2013new.csv
        checksum: md5:413eba86d6e454536b99705b8c7fc5c5
        mirrors:
          - https://raw.githubusercontent.com/microsoft/FERPlus/ae2128abf776409c93e50cf7c9d87180673314e6/fer2013new.csv
        origin: It is published at github.com/microsoft/FERPlus.
