"""`{name}` in a command, tried on real shells."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edatui import Choice, InputError, Letters, Real, Space, Subset
from edatui.workers.placeholders import fill, parse_command

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX shells")

SHELLS = list(filter(None, map(shutil.which, ("sh", "bash"))))
ODD = "a  b'c\"d $(echo x) `echo y` $HOME * ; \\n \\\nEOF\n{v} é #"


def output(command, space, config, shell="sh"):
    line, variables = fill(parse_command(command, Space.of(space)), config)
    done = subprocess.run([shell, "-c", line], env=os.environ | variables, capture_output=True)
    assert not done.stderr
    return done.stdout.decode()


#: Each prints the value between angle brackets.
PLACES = [
    "printf '<%s>' {v}",
    'printf %s "<{v}>"',
    "printf %s '<{v}>'",
    "printf %s \\<{v}\\>",
    "printf %s \"$(printf '<%s>' {v})\"",
    'printf %s "$(printf %s "$(printf %s \'<{v}>\')")"',
    "printf %s \"$(case a in a) printf '<%s>' {v};; esac)\"",
    'printf %s "$(case a in (a) :;; esac)<{v}>"',
    "printf %s \"$( (:); if :; then printf '<%s>' {v}; fi )\"",
    "w={v}; printf '<%s>' \"$w\"",
    "# it's a comment\nprintf '<%s>' \\\n {v} # and {v}'s",
    ": $((1 << (2 + 1))) ${PWD:-'x'} $# a#b \\'; printf '<%s>' {v} 2>&1",
    'printf %s "$(cat <<EOF\n<{v}>\nEOF\n)"',
    "printf %s \"$(cat <<-'EOF'\n\t<{v}>\n\tEOF\n)\"",
    ": <<A <<B\nit's\nA\n\"\nB\nprintf '<%s>' {v}",
    'sh -c \'printf "<%s>" "$1"\' sh {v}',
    'W={v} awk \'BEGIN {printf "<%s>", ENVIRON["W"]}\'',
    "printf '<%s>%.0s' {v} eval",
    "env printf '%.0s<%s>' . {v}",
    "P=env; $P --unset=X printf '<%s>' {v}",
]


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("command", PLACES)
def test_a_value_stays_text(command, shell):
    for value in (ODD, "", "-n"):
        assert output(command, {"v": [ODD, "", "-n"]}, {"v": value}, shell) == f"<{value}>"


@given(st.text(" \t\n'\"\\$`(){}[]*?;&|<>#~!=%aé"), st.sampled_from(PLACES))
def test_any_value_stays_text(value, command):
    assert output(command, {"v": [value]}, {"v": value}) == f"<{value}>"


#: Each reads the value as code, and prints it if it is plain.
CODE = [
    "eval echo {v}",
    "sh -c 'echo {v}'",
    'timeout 9 /bin/sh -e -c "echo {v}"',
    "env A=1 sh -ec 'echo {v}'",
    "S=sh; $S -c 'echo {v}'",
    "sh -c 'eval echo $1' sh {v}",
    'w={v}; eval "echo $w"',
    'w={v}; sh -c "echo $w"',
    "echo echo {v} | sh",
    "sh <<EOF\necho {v}\nEOF",
    "echo {v} | xargs echo",
    "echo echo {v} > made; . ./made",
    "trap 'echo {v}' EXIT",
    "if true; then eval echo {v}; fi",
    "echo `echo {v}`",
    "awk -v a=1 'BEGIN {print \"{v}\"}'",
    "echo x | sed -e 's/x/{v}/'",
    f"{sys.executable} -S -c \"print('{{v}}')\"",
    f"{sys.executable} -S - <<'EOF'\nprint('{{v}}')\nEOF",
]


@pytest.mark.parametrize("command", CODE)
def test_only_plain_values_go_into_code(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert output(command, {"v": ["O2", "x86-64"]}, {"v": "x86-64"}) == "x86-64\n"
    for odd in (["O2", "a b"], Letters("a;", 3), Subset(["a", "$b"])):
        with pytest.raises(InputError, match=r"\{v\}.*would not stay text"):
            parse_command(command, Space.of({"v": odd}))


def test_each_kind_of_value():
    space = {
        "on": [False, True],
        "rate": Real(1e-5, 1, log=True),
        "the flags": Subset(["-a", "-b c", "-d"]),
        "n": Choice([-3, 2], when={"on": False}),
    }
    config = {"on": True, "rate": 1e-5, "the flags": ["-a", "-b c"]}
    command = "printf '<%s>' {on} {rate} {n} {the flags} x={the flags}"
    assert output(command, space, config) == "<true><1e-05><><-a><-b c><x=-a -b c>"
    assert output("echo a {the flags} b", space, {"the flags": []}) == "a b\n"


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo $((10-{n})) $(( ({n} + 1) * 2 ))", "13 -4"),
        ("n=5; echo ${n} $n{n} {{n}} '{{other}}' \\{n}", "5 5-3 {n} {other} {n}"),
        ('printf "%s\\n" "a\\{n}"', "a\\-3"),
        ("echo {n} | awk '{print}' | awk '{ s += $1 } END { print s }' | awk '{print $1}'", "-3"),
        ("echo '{\"a\":{n}}' {} 'x{2}' '{n--}'", '{"a":-3} {} x{2} {n--}'),
        ("cat <<'E'\n$HOME `x` \\ {n}\\\nE", "$HOME `x` \\ -3\\"),
    ],
)
def test_the_rest_of_a_command_means_what_it_did(command, expected, shell):
    assert output(command, {"n": range(-5, 5)}, {"n": -3}, shell) == expected + "\n"


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("echo {tiel}", "did you mean 'tile'"),
        ("echo '{Tile}'", "did you mean 'tile'"),
        ("echo { tile }", "did you mean 'tile'"),
        ("echo {learning rat}", "did you mean 'learning rate'"),
        ("echo {tile:03d}", "no format; write {tile}"),
        ("curl -w %{time_total}", "write {{time_total}}"),
        ("echo $(({opt}))", "whole number"),
        ("echo $(({learning rate}))", "whole number"),
        ("echo $(($(echo {opt})))", "arithmetic"),
        ("x={opt}; echo $((x))", "arithmetic"),
        ("echo ${A:-{tile}}", "shells differ"),
        ("echo $'{tile}'", "shells differ"),
        ("echo '{tile}", "closing '"),
        ("cat <<{tile}", "here-document"),
        ("echo {zero}", "null character"),
        ("echo {long}", "too long"),
        ("$(" * 2000 + "{tile}", "nested"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_refused(command, complaint):
    space = {"tile": [8, 16], "opt": ["a b"], "learning rate": [1, 0.5], "zero": ["\0"]}
    with pytest.raises(InputError) as caught:
        parse_command(command, Space.of(space | {"long": ["x" * 200_000]}))
    assert complaint in str(caught.value)


@given(
    st.lists(st.sampled_from([*"'\"\\`$(){}#;|\n <>", "{v}", "<<E", "E", "case ", "sh ", "-c "]))
)
def test_any_command_is_read_or_refused(parts):
    try:
        pieces = parse_command("".join(parts), Space.of({"v": [ODD]}))
    except InputError:
        return
    assert ODD not in fill(pieces, {"v": ODD})[0]


def test_windows_takes_plain_values_only():
    space = Space.of({"n": [1, 2], "v": ["a&b"]})
    assert fill(parse_command("run {n} {{n}}", space, False), {"n": 2}, False)[0] == "run 2 {n}"
    with pytest.raises(InputError, match=r"cmd\.exe"):
        parse_command("run {v}", space, False)
