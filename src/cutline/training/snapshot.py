"""The weights, the optimiser's state and the history in one file, so that they are replaced together."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor, nn
from torch.optim import Optimizer

from cutline.training.logbook import Logbook
from cutline.training.run_folder import read_tensors, write_tensors


@dataclass(frozen=True)
class Snapshot:
    history: Logbook
    weights: dict[str, Tensor]
    moments: dict[int, dict[str, Tensor]]

    @staticmethod
    def read(path: Path) -> "Snapshot":
        tensors, history = read_tensors(path)
        weights, moments = {}, defaultdict[int, dict[str, Tensor]](dict)
        for name, tensor in tensors.items():
            match name.split("/"):
                case ["optimiser", parameter, key]:
                    moments[int(parameter)][key] = tensor
                case _:
                    weights[name] = tensor
        return Snapshot(Logbook.model_validate_json(history), weights, dict(moments))

    def restore(self, model: nn.Module, optimiser: Optimizer) -> None:
        model.load_state_dict(self.weights)
        optimiser.load_state_dict(optimiser.state_dict() | {"state": self.moments})


def write_checkpoint(path: Path, history: Logbook, model: nn.Module, optimiser: Optimizer) -> None:
    moments = {
        f"optimiser/{parameter}/{key}": tensor
        for parameter, state in optimiser.state_dict()["state"].items()
        for key, tensor in state.items()
    }
    write_tensors(path, model.state_dict() | moments, history.model_dump_json())
