# Durations are shares of `epochs`, so that one override shortens a whole recipe.
epochs: 40
batch_size: 256  # over all processes
schedule: linear  # linear (down to zero), constant or plateau
warmup: 0.01
plateau_patience: 0.05  # without a lower validation loss, before the rate is cut
plateau_factor: 0.5
stop_patience: null  # without a higher validation accuracy, before training stops
dense_only_share: 0  # a second stage: only the last two dense layers learn, at a tenth of the rate
start_from: null  # ferplus, or a copy of an earlier run's weights.safetensors
consistency: 0  # above 0, each face comes with its mirror image, and this weighs their disagreement
teachers: []  # bundled models, or copies of earlier runs' model.onnx or weights.safetensors
teacher_share: 0.8  # of each target; the label gives the rest
accelerator: auto  # cuda, mps or cpu
devices: 1  # on each node
nodes: 1
precision: auto  # bfloat16 where the hardware has it; or one of Lightning's, such as 32-true
tensorboard: false
