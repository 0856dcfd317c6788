"""Attacks a 64-unit MLP on MNIST, beside ART's black-box attack: python benchmarks/membership.py"""

import sys
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import print_header, print_row
from sklearn.neural_network import MLPClassifier

from leakguard.privacy import audit_model
from leakguard.privacy.metrics import measured

sys.path.append(str(Path(__file__).parent.parent / "examples/classifier"))


def art_rows(model, members, others):
    """ART learns from the true membership of half of each set, and is scored on the rest."""
    from art.attacks.inference.membership_inference import MembershipInferenceBlackBox
    from art.estimators.classification.scikitlearn import ScikitlearnClassifier

    half = len(members[1]) // 2
    for learner in ("nn", "rf", "gb"):
        attack = MembershipInferenceBlackBox(ScikitlearnClassifier(model), attack_model_type=learner)
        attack.fit(*(part[:half] for part in (*members, *others)))
        scores = [attack.infer(x[half:], y[half:], probabilities=True)[:, -1] for x, y in (members, others)]
        yield {"attack": f"ART black-box, {learner}", **measured(np.arange(2 * half) < half, np.concatenate(scores), 0)}


def main():
    from mnist import halves

    warnings.simplefilter("ignore")
    members, others = halves()
    model = MLPClassifier((64,), random_state=0).fit(*members)
    start = time.perf_counter()
    report = audit_model(model, members, others)
    print(report.render(), f"\n\nThe whole audit took {time.perf_counter() - start:.0f} s.")
    print_header("attack", "AUC", "found at 1% false positives")
    for row in art_rows(model, members, others) if find_spec("art") else ():
        print_row(row["attack"], f"{row['auc_roc']:.3f}", f"{row['tpr_at_1fpr']:.1%}")


if __name__ == "__main__":
    main()
