"""`mien study`"""

from argparse import Namespace
from collections import defaultdict
from pathlib import Path

from mien.evaluation.predictions import Predictions
from mien.evaluation.report import headline
from mien.files import write_json
from mien.project.study import plan, run_study


def run(options: Namespace) -> None:
    runs = run_study(plan(options.name, options.overrides, options.seeds), options.jobs)
    by_seed = defaultdict(list)
    for finished in runs:
        print(headline(finished.name, finished.figures))
        by_seed[f"seed {finished.params['seed']}"].append(finished.predictions)
    if options.name == "folds":
        pooled = {seed: Predictions.join(folds).figures() for seed, folds in by_seed.items()}
        write_json(Path("reports/cross_validation.json"), pooled)
        for seed, figures in pooled.items():
            print(headline(f"All folds, {seed}", figures))
