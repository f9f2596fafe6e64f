import pytest
from mutants import SUBJECTS, tally


@pytest.mark.parametrize("subject", SUBJECTS)
def test_prover_and_evaluator_agree_on_mutants(subject):
    outcomes, disagreements = tally(subject, 30)
    assert disagreements == []
    assert outcomes["proved"] and outcomes["refuted"]
