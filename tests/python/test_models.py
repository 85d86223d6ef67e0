import copy
import gzip
import pickle
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse as sparse
from conftest import PROBLEMS, random_arrays, tiger_arrays
from numpy.testing import assert_allclose, assert_array_equal

import pinch_pomdp as pinch


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def object_array(matrices):
    array = np.empty(len(matrices), object)
    array[:] = [sparse.csr_matrix(matrix) for matrix in matrices]
    return array


DENSE_FORMS = {
    "list": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "backwards": lambda array: array[::-1].copy()[::-1],
    "big-endian": lambda array: array.astype(">f8"),
    "long": lambda array: array.astype(np.longdouble),
    "unaligned": unaligned,
    "fractions": np.vectorize(Fraction, otypes=[object]),
    "buffer": memoryview,
}
SPARSE_FORMS = {
    "csr": lambda table: [sparse.csr_array(matrix) for matrix in table],
    "csc": lambda table: tuple(sparse.csc_matrix(matrix) for matrix in table),
    "lil": lambda table: [sparse.lil_array(matrix) for matrix in table],
    "mixed": lambda table: [sparse.coo_array(table[0]), table[1].tolist()],
    "stacked": lambda table: sparse.csr_array(np.vstack(table)),
    "three axes": sparse.coo_array,
    "objects": object_array,
}


@pytest.mark.parametrize("form", DENSE_FORMS | SPARSE_FORMS)
def test_every_layout_gives_the_same_model(form):
    arrays = random_arrays()
    change = (DENSE_FORMS | SPARSE_FORMS)[form]
    names = ["transitions", "observations"] + ["rewards"] * (form in DENSE_FORMS)
    changed = {name: change(arrays[name]) for name in names}
    assert pinch.Model(**arrays | changed) == pinch.Model(**arrays)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.float16, np.float32])
def test_any_real_dtype(dtype):
    stay = np.eye(3, dtype=dtype)[None]
    model = pinch.Model(stay, stay, np.ones((1, 3), dtype), 0.5)
    assert_array_equal(model.transitions, stay)
    assert pinch.solve(model).lower == pytest.approx(2)


def test_arrays_come_back(costly_tiger):
    arrays = random_arrays() | {"start": [0.5, 0, 0.25, 0.25, 0]}
    model = pinch.Model(**arrays, action_names=("stay", "gö"))
    for name, array in arrays.items():
        assert_allclose(getattr(model, name), array, rtol=1e-15)
    assert (model.num_states, model.num_actions, model.num_observations) == (5, 2, 3)
    assert (model.action_names, model.observation_names) == (("stay", "gö"), ("0", "1", "2"))
    assert repr(model) == "<Model: 5 states, 2 actions, 3 observations, discount 0.9>"
    assert costly_tiger.rewards[0, 0] == 1
    for each in model, costly_tiger:
        assert pinch.Model(**each.to_arrays()) == each
        assert pinch.Model(**each.to_arrays(sparse=True)) == each
        assert pickle.loads(pickle.dumps(each)) == copy.deepcopy(each) == each
    assert model != costly_tiger and model != "a model"
    with pytest.raises(ValueError, match="read-only"):
        model.rewards[0, 0] = 1


def turned(name, *order):
    return {name: random_arrays()[name].transpose(order)}


def with_entry(name, index, value):
    array = random_arrays()[name]
    array[index] = value
    return {name: array}


@pytest.mark.parametrize("change, message", [
    (turned("transitions", 1, 0, 2), r"\(5, 2, 5\).*np.transpose\(transitions, \(1, 0, 2\)\)"),
    (turned("transitions", 1, 2, 0), r"np.transpose\(transitions, \(2, 0, 1\)\)"),
    (turned("transitions", 0, 2, 1), r"transitions\[0\]\[0\] sums to .*transitions, \(0, 2, 1\)"),
    (turned("observations", 0, 2, 1), r"\(2, 3, 5\).*np.transpose\(observations, \(0, 2, 1\)\)"),
    (turned("rewards", 1, 0), r"rewards has shape \(5, 2\).*\(action: 2, state: 5\).*transpose"),
    ({"transitions": [sparse.csr_array(matrix.T) for matrix in random_arrays()["transitions"]]},
     "its columns do, so transpose each matrix"),
    ({"transitions": [sparse.eye(5), sparse.eye(4)]}, r"transitions\[1\] has shape \(4, 4\)"),
    ({"transitions": sparse.eye(7, 5)}, "a multiple of 5"),
    ({"observations": np.eye(5)}, "the same for every action"),
    ({"rewards": np.zeros((2, 5, 5))}, "depend on the next state"),
    (with_entry("observations", (1, 3), 0.3), r"observations\[1\]\[3\] sums to 0.9, not 1; its"),
    (with_entry("transitions", (1, 2, 4), -0.5), r"transitions\[1\]\[2\]\[4\]: a probability"),
    (with_entry("rewards", (1, 2), np.nan), r"rewards\[1\]\[2\]"),
    ({"start": [0.5, 0.5]}, r"start has shape \(2,\)"),
    ({"start": []}, r"start has shape \(0,\)"),
    ({"start": [0.5] * 5}, "start sums to 2.5"),
    ({"rewards": [[1, 2], [3]]}, "rewards must be a rectangular array"),
    ({"rewards": np.ones((2, 5), complex)}, "rewards must hold real numbers"),
    ({"rewards": np.ma.masked_less(random_arrays()["rewards"], 0)}, "masked"),
    ({"discount": 95}, "the discount must be from 0 to 1"),
    ({"objective": "costs"}, "`objective` must be one of reward, cost"),
    ({"action_names": "ab"}, "action_names must be a list"),
    ({"action_names": ["a"]}, "action_names has 1 names, but the arrays have 2"),
    ({"action_names": ["a", "a"]}, r"action_names\[1\]: the name 'a' is taken"),
])
def test_a_fault_is_named(change, message):
    with pytest.raises(pinch.InputError, match=message):
        pinch.Model(**random_arrays() | change)


def test_a_sparse_matrix_with_wild_indices_is_refused():
    matrices = [sparse.csr_array(np.eye(5)) for _ in range(2)]
    matrices[1].indices[2] = 10**9
    with pytest.raises(pinch.InputError, match="transitions.columns"):
        pinch.Model(**random_arrays() | {"transitions": matrices})


@pytest.mark.parametrize("name", ["model.pomdp", "model.POMDPX"])
def test_files(tiger, tmp_path, name):
    path = tmp_path / name
    tiger.write(path)
    packed = tmp_path / "packed.gz"
    packed.write_bytes(gzip.compress(path.read_bytes()))
    for read in pinch.Model.read(str(path)), pinch.Model.read(packed):
        assert_array_equal(read.observations, tiger.observations)
        assert read.action_names == tiger.action_names
    assert pinch.Model.parse(path.read_text(), discount=0.5).discount == 0.5


@pytest.mark.parametrize("path", sorted(PROBLEMS.glob("*.pomdp")), ids=lambda path: path.stem)
def test_a_model_from_a_file_pickles_whole(path):
    model = pinch.Model.read(path, discount=0.9)
    assert pickle.loads(pickle.dumps(model)) == model


def test_faults_of_files(tiger, tmp_path):
    with pytest.raises(pinch.InputError, match="absent.pomdp"):
        pinch.Model.read(tmp_path / "absent.pomdp")
    with pytest.raises(ValueError, match="<text>:1:"):
        pinch.Model.parse("discount: much")
    with pytest.raises(pinch.InputError, match="cannot tell the format"):
        tiger.write(tmp_path / "tiger.txt")
    with pytest.raises(OSError, match="nowhere"):
        tiger.write(tmp_path / "nowhere/tiger.pomdp")
    with pytest.warns(pinch.InputWarning, match="numbered"):
        pinch.Model(**tiger_arrays(), state_names=["a:b", "c"]).write(tmp_path / "x", "pomdp")


def test_update_is_bayes_rule():
    model = pinch.Model(**random_arrays())
    belief = np.array([0.1, 0.2, 0, 0.3, 0.4])
    joint = (belief @ model.transitions[1])[:, None] * model.observations[1]
    assert_allclose(model.observation_chances(belief, 1), joint.sum(axis=0))
    assert_allclose(model.update(belief, 1, np.int8(2)), joint[:, 2] / joint[:, 2].sum())


def test_update_takes_names_and_refuses_nonsense(tiger):
    assert_allclose(tiger.update([0.5, 0.5], "listen", "hear-right"), [0.15, 0.85])
    for arguments, message in [(([0.5, 0.6], 0, 0), "belief sums to 1.1"),
                               (([1, 0, 0], 0, 0), r"belief has shape \(3,\)"),
                               (([1, 0], "wait", 0), "its actions are listen, open-left"),
                               (([1, 0], 0, -1), "no observation -1")]:
        with pytest.raises(pinch.InputError, match=message):
            tiger.update(*arguments)
    with pytest.raises(TypeError, match="an index or a name, not float"):
        tiger.update([1, 0], 0.5, 0)
