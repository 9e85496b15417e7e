mirror: false
quantise: true
