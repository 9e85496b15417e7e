# @package _global_
# The default recipe, exported in 8 bits. `make bundle` trains this and puts it into the package.
defaults:
  - override /export: fast

name: fer2013
export: {views: 2}
