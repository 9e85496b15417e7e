name: fer2013
sources:
  fer2013:
    downloads:
      pictures:
        name: fer2013.csv
        checksum: md5:f8428a1edbd21e88f42c73edd2a14f95
        mirrors:
          - https://huggingface.co/datasets/DerrickUnleashed/FER-2013/resolve/main/fer2013.tar.gz
          - https://huggingface.co/datasets/JimmyUnleashed/FER-2013/resolve/main/fer2013.tar.gz
          - https://www.dropbox.com/s/2rehtpc6b5mj9y3/fer2013.tar.gz?dl=1
        origin: >-
          The official source is the Kaggle competition
          challenges-in-representation-learning-facial-expression-recognition-challenge.
