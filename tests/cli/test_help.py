import re

import pytest

from howsure.cli.flags import Heading
from howsure.cli.spec_flags import BENCH_FLAGS, COMPARE_FLAGS


def flags_by_heading(text):
    sections = re.findall(r"^(\S.*?):?\n((?:  .*\n)+)", text, re.M)
    return {title: re.findall(r"^  (?:-\w, )?(--[\w-]+)", lines, re.M) for title, lines in sections}


@pytest.mark.parametrize(("command", "flags"), [("compare", COMPARE_FLAGS), ("bench", BENCH_FLAGS)])
def test_help_lists_each_flag_once_and_the_common_ones_first(cli, command, flags):
    sections = flags_by_heading(cli(command, "--help").out)
    titles = [title for title in sections if sections[title]]
    assert titles == ["Common options", *(heading for heading in Heading if heading in sections)]
    assert {"--no-worse-than", "--measure", "--json"} <= set(sections["Common options"])
    assert max(map(len, sections.values())) <= 20
    for flag in flags:
        assert [title for title in titles if flag.name in sections[title]] == [flag.heading or "Common options"]


def test_a_command_with_few_flags_has_one_list(cli):
    assert "--json" in flags_by_heading(cli("analyze", "--help").out)["Options"]
