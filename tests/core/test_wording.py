"""What a result and the first mistakes say to someone who uses a space."""

import pytest

import edatui


@pytest.mark.parametrize(("text", "shown"), [("", "''"), (" a", "' a'"), ("a b", "a b")])
def test_an_empty_text_and_outer_spaces_can_be_seen(text, shown):
    assert edatui.Space.of({"flag": [text, "x"]}).format({"flag": text}) == f"flag={shown}"


def test_a_detail_that_repeats_a_variable_is_not_shown_twice():
    objective = edatui.Objective(
        lambda config: config["a"] + config["b"],
        {"a": [1, 2], "b": [1, 2]},
        describe=lambda best: {"a": 2, "b": "both", "share": 0.1 + 0.2},
    )
    result = edatui.run(objective, algorithm="random")
    facts = result.facts()
    assert "a" not in facts and result.details["a"] == 2
    assert (facts["best"], facts["b"], facts["share"]) == ("a=2 b=2", "both", "0.3")


def test_a_function_of_several_arguments_is_told_of_the_dict():
    with pytest.raises(edatui.InputError, match="one dict of all the variables"):
        edatui.minimize(lambda a, b: a, {"a": [1, 2], "b": [1, 2]})


def test_a_pair_of_floats_is_not_offered_as_whole_numbers():
    with pytest.raises(edatui.InputError, match=r"write \[0.1, 0.5\] or edatui.Real"):
        edatui.Space.of({"a": (0.1, 0.5)})
