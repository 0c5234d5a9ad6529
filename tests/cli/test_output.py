from goldlist.cli.output import line


def test_a_line_holds_no_break_and_says_when_it_is_cut():
    assert line("Old: 14 euros.\r\nNew:\t16 euros.") == "Old: 14 euros. New: 16 euros."
    assert (line("a  b", 3), line("a  bc", 3)) == ("a b", "a b…")
