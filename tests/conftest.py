import pytest
from support import Sample, main_of, make_reference

from cnvlet.shared.recipes import demo
from cnvlet.shared.simulate.individual import Individual
from cnvlet.shared.simulate.sequence import N


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The demo's variants on other sequence, called, with the tables between the steps in `sample.out`."""
    reference = make_reference(demo.CONTIGS, seed=7)
    reference["chr1"][demo.GAP] = N
    made = Sample(tmp_path_factory.mktemp("sample"), Individual(reference, demo.VARIANTS)).simulate(seed=7)
    made.call()
    return made


@pytest.fixture
def refuse(capfd, tmp_path):
    """Run a tool that must fail with one message and leave nothing behind. Returns the message."""

    def check(tool, *arguments):
        before = set(tmp_path.rglob("*"))
        capfd.readouterr()
        assert main_of(tool)([str(argument) for argument in (*arguments, "--quiet")]) == 1
        printed = capfd.readouterr()
        assert printed.out == ""
        assert set(tmp_path.rglob("*")) == before
        (message,) = printed.err.splitlines()
        assert message.startswith(f"{tool}: error: ")
        return message

    return check
