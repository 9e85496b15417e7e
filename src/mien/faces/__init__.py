"""From a picture to a network input: decoding, detection, framing and normalisation."""
