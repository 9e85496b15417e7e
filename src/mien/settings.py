"""Names and hashes for a composed configuration."""

from collections.abc import Mapping
from typing import Any

from mien.files import digest_of


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in nested.items():
        if isinstance(value, Mapping) and value:
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def settings_digest(params: Mapping[str, Any]) -> str:
    return digest_of(
        {name: value for name, value in flatten(params).items() if not name.startswith("tracking.")}
    )


def target_name(section: Mapping[str, Any]) -> str:
    return str(section["_target_"]).rpartition(".")[2].removesuffix("Loss").lower()


def model_name(params: Mapping[str, Any]) -> str:
    return str(params["name"] or f"{params['model']['name']}-{target_name(params['loss'])}")


def run_name(params: Mapping[str, Any]) -> str:
    split = params["split"]
    fold = [f"fold {split['fold']}"] if split["folds"] else []
    budget = f"{params['trainer']['epochs']} ep"
    return " · ".join(
        [model_name(params), params["data"]["name"], budget, f"seed {params['seed']}", *fold]
    )
