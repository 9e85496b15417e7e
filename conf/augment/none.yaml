# Applied to each training batch. Strengths are the largest change either way.
flip: false
rotation: 0  # degrees
shift: 0  # share of the side
zoom: 0
aspect: 0
brightness: 0  # share of the range
contrast: 0
erase: 0  # probability of a grey patch
blur: 0  # probability
noise: 0  # probability
jpeg: 0  # probability of compression at a quality from 40 to 95
