"""The `trainer` settings. conf/trainer/default.yaml explains each of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from mien.errors import MienError


@dataclass(frozen=True)
class TrainerSettings:
    epochs: int
    batch_size: int
    schedule: str
    warmup: float
    plateau_patience: float
    plateau_factor: float
    stop_patience: float | None
    dense_only_share: float
    start_from: str | None
    accelerator: str
    devices: int
    nodes: int
    precision: str
    tensorboard: bool
    consistency: float = 0.0
    teachers: Sequence[str] = ()
    teacher_share: float = 0.8

    def __post_init__(self) -> None:
        if self.schedule not in ("linear", "constant", "plateau"):
            raise MienError(
                f"trainer.schedule is linear, constant or plateau, not {self.schedule!r}."
            )
        for name in ("epochs", "batch_size", "devices", "nodes"):
            if not isinstance(getattr(self, name), int) or getattr(self, name) < 1:
                raise MienError(f"trainer.{name} must be a whole number of at least 1.")
        if not 0 <= self.teacher_share <= 1:
            raise MienError("trainer.teacher_share must lie between 0 and 1.")
        if self.consistency < 0:
            raise MienError("trainer.consistency must not be negative.")
        if self.batch_size % self.processes or self.batch_size < 2 * self.processes:
            raise MienError(
                "trainer.batch_size must give every process an equal part, of 2 or more."
            )

    @property
    def processes(self) -> int:
        return self.devices * self.nodes

    def in_epochs(self, share: float) -> int:
        """Durations are shares of the run, so that they shrink with a shorter one."""
        return max(round(share * self.epochs), 1)

    def is_dense_only(self, epoch: int) -> bool:
        return self.dense_only_share > 0 and epoch >= max(
            self.epochs - self.in_epochs(self.dense_only_share), 1
        )
