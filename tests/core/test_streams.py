import sys

from edatui.core.streams import intercepting


def test_interceptions_that_end_out_of_order_leave_the_real_streams(capsys):
    real, heard = (sys.stdout, sys.stderr), []

    def hearing(name):
        return intercepting(lambda stream, text: heard.append(name) or stream.write(text))

    first, second = hearing("first"), hearing("second")
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    sys.stdout.write("text")
    second.__exit__(None, None, None)
    assert (sys.stdout, sys.stderr) == real
    assert (heard, capsys.readouterr().out) == (["second"], "text")
