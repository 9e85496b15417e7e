# @package _global_
# `best`, exported in 8 bits. `make bundle` trains this and puts it into the package.
defaults:
  - best
  - override /export: fast

name: fer2013
export: {views: 2}
