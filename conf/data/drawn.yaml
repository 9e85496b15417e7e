# Cartoon faces that the project draws itself, for the demonstration.
name: drawn (demonstration)
sources:
  drawn:
    drawn: 1400
