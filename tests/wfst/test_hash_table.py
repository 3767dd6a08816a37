import random

from wfst.hash_table import EMPTY, find_slot, grown_table, new_table


def test_behaves_like_a_dict_while_it_grows():
    rng, table, expected = random.Random(0), new_table(0), {}
    for value in range(3000):
        key = rng.randrange(2000) << rng.choice([0, 33, 52])
        table = grown_table(table, len(expected) + 1)
        slot = find_slot(table, key)
        assert table[slot, 1] == expected.get(key, EMPTY)
        table[slot], expected[key] = (key, value), value
    assert dict(table[table[:, 0] != EMPTY].tolist()) == expected
