mirror: false
quantise: false
