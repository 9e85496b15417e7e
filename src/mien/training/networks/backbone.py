"""Any timm network, its last feature map flattened or pooled, under a dense head."""

from collections.abc import Sequence
from typing import Any

import timm
from torch import Tensor, nn

from mien.errors import MienError
from mien.training.networks.base import FaceNetwork, Standardise, dense_head, named, output_size


class _Trunk(nn.Module):
    def __init__(self, model: Any, pool: bool) -> None:
        super().__init__()
        self.model = model
        self.pool = pool

    def forward(self, pixels: Tensor) -> Tensor:
        maps: Tensor = self.model.forward_features(pixels)
        return self.model.forward_head(maps, pre_logits=True) if self.pool else maps


class Backbone(FaceNetwork):
    def __init__(
        self,
        classes: int,
        channels: int,
        size: int,
        backbone: str,
        pretrained: bool,
        standardise: bool,
        pool: bool,
        hidden: Sequence[int],
        dropout: float,
        l2: float,
    ) -> None:
        model = _create(backbone, pretrained, size)
        if not pool and hasattr(model, "pre_logits"):
            model.pre_logits = (
                nn.Identity()
            )  # VGG's own dense layers: 120M weights that would lie idle
        statistics = model.pretrained_cfg if standardise else {"mean": [0.0] * 3, "std": [1.0] * 3}
        body = named(
            standardise=Standardise(statistics["mean"], statistics["std"]),
            trunk=_Trunk(model, pool),
        )
        inputs = output_size(body, channels, size)
        head = dense_head(inputs, hidden, dropout)
        super().__init__(body, head, [inputs, *hidden][-1], classes, dropout if hidden else 0.0)
        self.l2 = l2

    def penalty(self) -> Tensor | float:
        hidden = self.dense_layers()[:-1] if self.l2 else []
        return self.l2 * sum(layer.weight.square().sum() for layer in hidden)


def _create(name: str, pretrained: bool, size: int) -> Any:
    if not timm.is_model(name):
        raise MienError(f"timm has no model called {name!r}. `timm.list_models()` lists them.")
    options: dict[str, Any] = {"img_size": size} if _has_fixed_input(name) else {}
    try:
        return timm.create_model(name, pretrained=pretrained, num_classes=0, **options)
    except Exception as error:  # the hub's errors share no narrower base
        if not pretrained:
            raise
        raise MienError(
            f"The pretrained weights of {name} could not be had: {str(error).splitlines()[0]}\n"
            "To train from scratch instead, add -S model.network.pretrained=false"
        ) from error


def _has_fixed_input(name: str) -> bool:
    settings = timm.models.get_pretrained_cfg(name)
    return bool(settings and settings.fixed_input_size)
