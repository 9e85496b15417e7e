detector: none  # none, yunet or viola-jones. A ready crop in which it finds no face is kept whole.
size: 48
colour: false
gamma: 1.0  # below 1 brightens the shadows
stretch: false  # spreads each crop's values from 0 to 255
