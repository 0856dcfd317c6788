"""The YAML file that describes a model audit, version 1. Paths in it are relative to the file."""

import runpy
import sys
from pathlib import Path
from typing import Any, Literal

import numpy as np
import yaml
from pydantic import BaseModel, PositiveFloat, PositiveInt, ValidationError

from leakguard import yamltext
from leakguard.errors import LeakguardError
from leakguard.policy import built_in_policies


class Training(BaseModel, extra="forbid"):
    epochs: PositiveInt = 30
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 0.003
    l2: PositiveFloat = 0.01
    epsilon: PositiveFloat = 8.0
    delta: PositiveFloat = 1e-5
    clipping: PositiveFloat = 1.0


class Config(BaseModel, extra="forbid"):
    version: Literal[1]
    members: str
    non_members: str
    model: str | None = None
    allow_pickle: bool = False
    build: str | None = None
    weights: str | None = None
    train: str | None = None
    representation: str | None = None
    policies: list[str] = ["classifier"]
    attacks: list[str] | None = None
    seed: int = 0
    shadow_models: PositiveInt = 4
    lira_models: PositiveInt = 12
    image_shape: tuple[PositiveInt, ...] | None = None
    max_auc: float = 0.6
    max_tpr: float = 0.03
    training: Training = Training()


class Run:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._modules: dict[Path, dict[str, Any]] = {}
        try:
            self.config = Config.model_validate(yamltext.loader_for(file.read_bytes()).get_single_data())
        except ValidationError as error:
            fault = error.errors()[0]
            raise LeakguardError(f"{file}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
        except (yaml.YAMLError, ValueError) as error:
            raise LeakguardError(f"{file}: not valid YAML: {' '.join(str(error).split())}") from None

    def arguments(self) -> dict[str, Any]:
        """For `audit_model`, all but the model and its training."""
        config = self.config
        members, others = self._arrays(config.members), self._arrays(config.non_members)
        return config.model_dump(
            include={"attacks", "seed", "shadow_models", "lira_models", "image_shape", "max_auc", "max_tpr"}
        ) | {
            "members": (members["X"], members["y"]),
            "non_members": (others["X"], others["y"]),
            "sensitive": (members["sensitive"], others["sensitive"])
            if "sensitive" in members and "sensitive" in others
            else None,
            "representation": self.named(config.representation),
            "policies": [name if name in built_in_policies() else self._file.parent / name for name in config.policies],
        }

    def model(self) -> Any:
        config = self.config
        if config.build and config.weights:
            return self._with_weights(self.named(config.build)(), self._file.parent / config.weights)
        if config.model is None:
            raise LeakguardError(f"{self._file}: give `model`, or `build` and `weights`")
        if ".py:" in config.model:
            return self.named(config.model)
        if not config.allow_pickle:
            raise LeakguardError(
                f"{self._file}: loading {config.model} runs any code in it; set `allow_pickle: true` if it is yours"
            )
        import joblib

        return joblib.load(self._file.parent / config.model)

    def named(self, reference: str | None) -> Any:
        """The object that `file.py:name` names. The file is run."""
        if reference is None:
            return None
        file, _, name = reference.rpartition(":")
        if not (path := self._file.parent / file).is_file():
            raise LeakguardError(f"{self._file}: '{reference}' must be written as file.py:name, of a file that exists")
        if path not in self._modules:
            sys.path.insert(0, str(path.parent))
            self._modules[path] = runpy.run_path(str(path))
        if name not in self._modules[path]:
            raise LeakguardError(f"{path} has no '{name}'")
        return self._modules[path][name]

    def _arrays(self, name: str) -> dict[str, Any]:
        try:
            with np.load(self._file.parent / name, allow_pickle=False) as stored:
                return {"X": stored["X"], "y": stored["y"]} | {key: stored[key] for key in stored if key == "sensitive"}
        except (ValueError, KeyError, TypeError, EOFError):
            raise LeakguardError(f"{name}: not an .npz file with the plain arrays X and y") from None

    def _with_weights(self, module: Any, path: Path) -> Any:
        import torch

        module.load_state_dict(torch.load(path, weights_only=True, map_location="cpu"))
        return module
