from goldlist.text.lists import listed


def test_names_part_at_commas_and_spaces_but_a_file_name_does_not():
    assert listed("mrr， ndcg mrr,,my rubrics/tone.toml") == ["mrr", "ndcg", "my rubrics/tone.toml"]
    assert listed([" mrr "]) == ["mrr"]
    assert listed(None) == listed("") == []
