"""Looking inside a trained network: feature maps, Grad-CAM, and how classes gather."""

from pathlib import Path

import numpy as np
import torch
from matplotlib import colormaps
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from torch import Tensor, nn

from mien.datasets.face_set import FaceSet
from mien.errors import MienError
from mien.evaluation.plots import chart
from mien.evaluation.sheets import write_sheet
from mien.faces.images import to_rgb
from mien.training.networks.base import FaceNetwork, as_input

_MAPPED_FACES = 2000


def explain(
    network: FaceNetwork, faces: FaceSet, folder: Path, layer: str | None = None
) -> dict[str, float | str]:
    network.eval()
    labels = faces.labels
    examples = faces.take(
        np.concatenate([np.flatnonzero(labels == label)[:6] for label in np.unique(labels)])
    )
    sizes = map_sizes(network, examples.images[:1])
    if layer is not None and layer not in sizes:
        raise MienError(f"No layer {layer!r} gives feature maps. Choose from: {', '.join(sizes)}")
    layers = dict(network.named_modules())
    first_pool = next(
        (name for name in sizes if isinstance(layers[name], nn.MaxPool2d)), next(iter(sizes))
    )
    last_wide = [name for name, size in sizes.items() if size >= min(3, max(sizes.values()))][-1]

    maps = _run(network, examples.images[:1], layer or first_pool)[1][0, :95].detach()
    maps = (maps - maps.amin((1, 2), True)) / (
        maps.amax((1, 2), True) - maps.amin((1, 2), True) + 1e-9
    )
    tiles = [examples.images[0], *(255 * maps).byte().numpy()]
    write_sheet(folder / "feature_maps.png", tiles, ["input", *map(str, range(len(maps)))])

    heat, predicted = grad_cam(network, examples.images, layer or last_wide)
    colour = colormaps["inferno"](heat)[..., :3] * 255
    blended = [
        (0.5 * to_rgb(image.squeeze()) + 0.5 * glow).astype(np.uint8)
        for image, glow in zip(examples.images, colour, strict=True)
    ]
    captions = [
        f"label: {faces.classes[given]}\n{faces.classes[answer]}"
        for given, answer in zip(examples.labels, predicted, strict=True)
    ]
    write_sheet(folder / "grad_cam.png", blended, captions)

    sample = faces.take(np.random.default_rng(0).permutation(len(faces))[:_MAPPED_FACES])
    figures = _map_features(network, sample, folder / "features.png")
    return {
        "feature_maps_layer": layer or first_pool,
        "grad_cam_layer": layer or last_wide,
        **figures,
    }


def map_sizes(network: FaceNetwork, images: np.ndarray) -> dict[str, int]:
    """The side of each layer's feature maps, in the order in which they are computed."""
    sizes: dict[str, int] = {}
    names = {module: name for name, module in network.named_modules()}

    def note(module: nn.Module, inputs: object, output: object) -> None:
        if isinstance(output, Tensor) and output.ndim == 4 and "standardise" not in names[module]:
            sizes[names[module]] = output.shape[-1]

    with torch.no_grad(), nn.modules.module.register_module_forward_hook(note):
        network(as_input(torch.from_numpy(images)))
    return sizes


def grad_cam(network: FaceNetwork, images: np.ndarray, layer: str) -> tuple[np.ndarray, np.ndarray]:
    """Heat from 0 to 1 for each image's predicted class (Selvaraju et al., 2017), and that class."""
    logits, maps = _run(network, images, layer)
    best = logits.max(dim=1)
    (gradient,) = torch.autograd.grad(best.values.sum(), maps)
    heat = (gradient.mean((2, 3), True) * maps).sum(1, True).relu().detach()
    heat = nn.functional.interpolate(heat, images.shape[1:3], mode="bilinear")[:, 0]
    return (heat / (heat.amax((1, 2), True) + 1e-12)).numpy(), best.indices.numpy()


def compactness(features: np.ndarray, labels: np.ndarray) -> float:
    """The share of the features' variance that lies within classes. Lower is tighter."""
    members = (features[labels == label] for label in np.unique(labels))
    within = sum(np.square(rows - rows.mean(axis=0)).sum() for rows in members)
    return float(within / max(np.square(features - features.mean(axis=0)).sum(), 1e-12))


def _run(network: FaceNetwork, images: np.ndarray, layer: str) -> tuple[Tensor, Tensor]:
    kept: list[Tensor] = []

    def keep(module: nn.Module, inputs: object, output: Tensor) -> Tensor:
        kept.append(output)
        return output.clone()  # an in-place ReLU may follow

    with network.get_submodule(layer).register_forward_hook(keep):
        return network(as_input(torch.from_numpy(images)).requires_grad_()), kept[-1]


def _map_features(network: FaceNetwork, faces: FaceSet, path: Path) -> dict[str, float]:
    with torch.no_grad():
        features = torch.cat(
            [
                network.features(as_input(batch))
                for batch in torch.from_numpy(faces.images).split(64)
            ]
        ).numpy()
    labels = faces.labels
    figures = {"within_class_variance": round(compactness(features, labels), 4)}
    if 1 < len(set(labels)) < len(labels):
        figures["silhouette"] = round(float(silhouette_score(features, labels)), 4)
    points = PCA(2, random_state=0).fit_transform(features)
    with chart(path, size=(7.5, 6)) as (axes,):
        for label in np.unique(labels):
            axes.scatter(*points[labels == label].T, s=8, alpha=0.6, label=faces.classes[label])
        axes.set(
            title=f"Features, by PCA: {figures['within_class_variance']:.0%} of the variance is within classes",
            xticks=[],
            yticks=[],
        )
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), markerscale=2)
    return figures
