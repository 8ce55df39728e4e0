"""The stop hook tells the person what it could not read."""


def test_a_lost_record_is_told_once_and_sends_nobody_back(log):
    log.user("Explain the total.")
    with open(log.path, "a") as file:
        file.write('{"type": "assistant", "mess\n')
    reply = log.say("It sums the prices.").stop()
    assert reply.keys() == {"systemMessage"}
    assert "not fully checked: a record is damaged or lost" in reply["systemMessage"]
    assert log.stop() == {}


def test_a_language_with_no_rules_is_told_once(log):
    log.user("Explain the total.")
    assert log.say("It is the sum of all the prices.").stop() == {}
    log.user("Explique le total.")
    reply = log.say("Le total est la somme des prix, et les tests sont verts.").stop()
    assert reply.keys() == {"systemMessage"}
    assert "only in English and Chinese" in reply["systemMessage"]
    log.user("Et la taxe ?")
    assert log.say("La taxe est dans le total, et les remises sont une ligne.").stop() == {}
