mirror: true  # averages each face with its mirror image, at half the speed
quantise: false  # 8-bit convolutions
