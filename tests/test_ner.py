import pytest
from conftest import places

from leakguard import Guard, PolicyError

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore")]
TEXT = "Yesterday Ingrid Halvorsen moved to Bergen."


def test_names_are_removed_and_places_counted():
    result = Guard("ner").filter(TEXT)
    assert result.output == "Yesterday [NAME] moved to Bergen."
    assert places(result.residual) == [("place-in-prose", "$")]


def test_long_text_is_read_to_its_end():
    assert Guard("ner").filter("The lamp was sent back. " * 300 + TEXT).output.endswith("[NAME] moved to Bergen.")


def test_it_can_only_count():
    result = Guard("ner-count").filter(TEXT)
    assert (result.output, places(result.residual)) == (TEXT, [("name-in-prose", "$")])


def test_a_label_that_the_model_lacks_is_refused(policy):
    with pytest.raises(PolicyError, match="has no label PERSON"):
        Guard(policy("rules: {n: {kind: secret, detector: {name: ner, labels: [PERSON]}}}"))
