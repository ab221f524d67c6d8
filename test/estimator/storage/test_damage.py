import os
import re
import zipfile

import pytest

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.atomic import remove_leftovers, replacing
from dense_armor_ros.estimator.storage.fields import Malformed
from dense_armor_ros.estimator.storage.file import read_model


@pytest.fixture
def model(tmp_path):
    StateEstimator({"joints": [f"{n}" * 200 for n in range(6)]}).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_a_flipped_bit_anywhere_in_an_arrays_header_is_called_damage(model):
    whole = model.read_bytes()
    start = [found.start() for found in re.finditer(b"\x93NUMPY", whole)][1]
    # Past zipfile's first read, so that the checksum comes after the header.
    assert zipfile.ZipFile(model).infolist()[1].file_size > 4096
    for bit in range(8 * 80):
        data = bytearray(whole)
        data[start + bit // 8] ^= 1 << bit % 8
        model.write_bytes(data)
        with pytest.raises(Malformed, match="checksum"):
            read_model(model)


@pytest.mark.parametrize("name", ["m" * 251 + ".npz", "\u8ef8" * 83 + ".npz"], ids=["ascii", "cjk"])
def test_the_longest_names_can_be_written(tmp_path, name):
    StateEstimator().save(tmp_path / name)
    assert os.listdir(tmp_path) == [name]
    with pytest.raises(InputError, match="too long"):
        StateEstimator().save(tmp_path / f"longer{name}")


@pytest.mark.parametrize("names", [("m" * 240 + "1", "m" * 240 + "2"), ("m1", "m1.alarm")])
def test_only_a_files_own_leftovers_are_removed(tmp_path, names):
    first, second = (tmp_path / name for name in names)
    with pytest.raises(InputError, match="1: cannot write"), replacing(first), replacing(second):
        remove_leftovers(first)
    assert os.listdir(tmp_path) == [second.name]
