"""The stop hook tells the person what it could not read."""


def test_a_lost_record_is_told_once_and_sends_nobody_back(log):
    log.user("Explain the total.")
    with open(log.path, "a") as file:
        file.write('{"type": "assistant", "mess\n')
    reply = log.say("It sums the prices.").stop()
    assert reply.keys() == {"systemMessage"}
    assert "not fully checked: a record is damaged or lost" in reply["systemMessage"]
    assert log.stop() == {}
