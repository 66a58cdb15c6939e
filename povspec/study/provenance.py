"""What identifies a run: its version, its seed, and hashes of its data."""

import hashlib

import numpy as np

from povspec.resources import release
from povspec.study.plan import Plan
from povspec.survey.survey import Survey

_MOST_FILES = 20


def provenance_of(plan: Plan) -> dict[str, str | int]:
    """What results.json and every tool record of where they came from."""
    spec = plan.document.spec
    provenance: dict[str, str | int] = {
        "povspec": release(),
        "survey": plan.title,
        "households": plan.survey.households,
        "counts": spec.survey.count,
        "seed": spec.validation.seed,
        "data_hash": _data_hash(plan.survey),
    }
    if spec.data.path.startswith("example:simulated"):
        provenance["data"] = "simulated"
    return provenance


def file_hashes(plan: Plan) -> list[tuple[str, str]]:
    """The name and SHA-256 of the first data files, as they are during the run."""
    hashes = []
    for path in plan.inputs[:_MOST_FILES]:
        if path.is_file():
            with path.open("rb") as file:
                hashes.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
    return hashes


def _data_hash(survey: Survey) -> str:
    """The SHA-256 of the values in use, which is the same for any file format or row order."""
    digest = hashlib.sha256()
    weight = (survey.weight / survey.weight.mean()).astype(np.float32)
    for column in (survey.fingerprints(), weight, survey.design.cluster.astype(np.int32)):
        digest.update(column.tobytes())
    return digest.hexdigest()
