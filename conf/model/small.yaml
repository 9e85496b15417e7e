# The bundled ferplus model's network: `compact`, narrowed for speed.
defaults: [compact, _self_]

name: small
network:
  stem_reduction: stride
  widths: [48, 96, 192]
