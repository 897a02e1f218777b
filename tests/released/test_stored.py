"""What users stored with the release opens whole, and means the same."""

import json
import pickle
from pathlib import Path

import pytest

import acl_py as acl
from acl_py.testing import Case
from acl_py.tuning import Tuner
from tests.released import surface
from tests.support import rules_of

HERE = Path(__file__).parent
FILES = HERE / "files"
VARIANTS = json.loads((HERE / "surface.json").read_text())["variants"]
PICKLES = pickle.loads((FILES / "values.pickle").read_bytes())


def within(now, released):
    """`now`, without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(released, dict):
        return {key: within(now[key], released[key]) for key in now if key in released}
    if isinstance(now, list) and isinstance(released, list) and len(now) == len(released):
        return list(map(within, now, released))
    return now


@pytest.mark.parametrize("op", VARIANTS)
def test_configurations_keep_their_fields_and_verdicts(op):
    documents = map(json.loads, (FILES / "configs.jsonl").read_text().splitlines())
    own = [document for document in documents if document["op"] == op]
    assert own
    for document in own:
        config, broken = acl.Config.from_dict(document), document.pop("why")
        assert within(config.to_dict(), document) == document
        assert sorted(rules_of(config.validate())) == broken


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_keeps_its_type_and_contents(name):
    pickled, released = PICKLES[name]
    value = pickle.loads(pickled)
    assert isinstance(value, surface.resolve(name.split()[0]))
    assert within(surface.contents(value), released) == released
    assert surface.contents(pickle.loads(pickle.dumps(value))) == surface.contents(value)
    assert str(value)
    if isinstance(value, acl.Config):
        assert {value} == {acl.Config.from_dict(value.to_dict())}
        assert value.validate()
    if isinstance(value, acl.Status):
        assert rules_of(value.config.validate()) == rules_of(value)


def test_a_saved_failure_is_the_case_that_was_saved():
    case = Case.from_dict(json.loads((FILES / "failure.json").read_text()))
    _, released = PICKLES["acl_py.testing.Case"]
    assert within(surface.contents(case), released) == released


@pytest.mark.parametrize("op", VARIANTS)
def test_each_variant_answers_to_its_name_in_a_tuning_file_and_when_forced(op, tmp_path, request):
    document, device = json.loads((FILES / "tuning.json").read_text()), acl.Device.default()
    (section,) = document["devices"]
    section |= {"device": device.name, "driver": device.driver}
    (tmp_path / "tuning.json").write_text(json.dumps(document))
    tuner = Tuner(tmp_path / "tuning.json")
    tuner.enable()
    request.addfinalizer(tuner.disable)

    winners = [winner for winner in section["winners"] if winner["config"]["op"] == op]
    assert [winner["variant"] for winner in winners] == VARIANTS[op]
    for winner in winners:  # a warning is an error here
        kernel = surface.kernels()[op].from_config(acl.Config.from_dict(winner["config"]))
        tuned = kernel.explain()
        forced = kernel.with_variant(winner["variant"], local_size=winner["local_size"]).explain()
        assert "tuner" in tuned.reasons[tuned.variant]
        assert (tuned.variant, tuned.launches) == (forced.variant, forced.launches)
