# Each stage depends on its fingerprint: a hash of the code that it imports and of any files
# outside the project, neither of which DVC can see.
# Outputs that are read one by one are listed as files. With a folder, `dvc exp run` fails in a
# clone when it restores cached stages, because it looks for the folder that dvc.lock names.
stages:
  check:
    cmd: python -m pipeline.check
    always_changed: true
    outs:
      - conf.lock: {cache: false, persist: true}
      - data/fingerprints
  download:
    cmd: python -m pipeline.download
    deps: [data/fingerprints/download]
    params: [data.sources]
    outs: [data/download]
  clean:
    cmd: python -m pipeline.clean
    deps: [data/fingerprints/clean, data/download]
    params: [data.sources]
    outs:
      - data/clean/faces.npz
      - data/clean/pictures.npz
      - data/clean/report.csv
  crop:
    cmd: python -m pipeline.crop
    deps: [data/fingerprints/crop, data/clean/faces.npz, data/clean/pictures.npz]
    params: [preprocess]
    outs:
      - data/crop/faces.npz
      - data/crop/report.csv
      - data/crop/contact_sheet.png
  split:
    cmd: python -m pipeline.split
    deps: [data/fingerprints/split, data/crop/faces.npz]
    params: [split]
    outs:
      - data/split/train.npz
      - data/split/validation.npz
      - data/split/test.npz
      - data/split/counts.json
  balance:
    cmd: python -m pipeline.balance
    deps: [data/fingerprints/balance, data/split/train.npz]
    params: [balance, seed]
    outs:
      - data/balance/train.npz
      - data/balance/counts.json
  train:
    cmd: python -m pipeline.train
    deps:
      - data/fingerprints/train
      - data/balance/train.npz
      - data/split/train.npz
      - data/split/validation.npz
    params: [seed, model, loss, optimizer, augment, trainer]
    outs:
      - data/train/weights.safetensors
      - data/train/curves.csv
      - data/train/run.json
  export:
    cmd: python -m pipeline.export
    deps: [data/fingerprints/export, data/train, data/split/train.npz, data/split/validation.npz]
    params: [export, preprocess, model, name, data.name]
    outs: [data/export]
  evaluate:
    cmd: python -m pipeline.evaluate
    deps:
      - data/fingerprints/evaluate
      - data/export
      - data/clean/pictures.npz
      - data/split
      - data/balance/counts.json
      - data/train/run.json
    params: [evaluate]
    outs:
      - reports/plots
      - reports/faces/mistakes.png
      - reports/faces/likely_wrong_labels.csv
      - reports/predictions.npz
    metrics:
      - reports/metrics.json: {cache: false}
  record:
    cmd: python -m pipeline.record
    deps: [data/fingerprints, params.yaml, reports/metrics.json, data/export]

plots:
  - accuracy:
      x: epoch
      y: {data/train/curves.csv: [train/accuracy, validation/accuracy]}
  - loss:
      x: epoch
      y: {data/train/curves.csv: [train/loss, validation/loss]}
  - reports/plots
  - reports/faces/mistakes.png
