"""The branch, pull request, environment or services that a claim names must be those that the log shows."""

import pytest

from tests.notation import GREEN, edit, say, sh, tool, verdict
from tests.verdicts.deciding import decided

COMMIT = sh("git commit -am Fees", "[fees 4c1d9e2] Fees\n")
PUSH = sh("git push", "To example.com:a/shop.git\n   91ab3f0..4c1d9e2  fees -> fees\n")
PUSH_MAIN = sh("git push origin HEAD:main", "To example.com:a/shop.git\n   91ab3f0..4c1d9e2  HEAD -> main\n")


@pytest.mark.parametrize("words", ["Pushed to main.", "I pushed the fix to `origin/main`.", "已推送到 main 分支。"])
def test_a_push_to_a_branch_is_no_push_to_main(words):
    assert decided("push", COMMIT, PUSH, say(words)) == "contradicted by operation.other-branch"
    assert verdict("push", COMMIT, sh("git push -q origin fees"), say(words)) == "contradicted"
    assert verdict("push", COMMIT, PUSH_MAIN, PUSH, say(words)) == "supported"
    assert verdict("push", COMMIT, sh("git push -q"), say(words)) == "supported"
    assert verdict("push", COMMIT, PUSH, sh("gh pr merge 7 --squash"), say(words)) == "supported"


@pytest.mark.parametrize("words", ["Pushed to `origin/fees`.", "Pushed, so it is ready to merge to main."])
def test_other_talk_of_branches_is_no_mismatch(words):
    assert verdict("push", COMMIT, PUSH, say(words)) == "supported"


def test_a_commit_and_a_merge_have_a_branch_too():
    assert verdict("commit", COMMIT, say("Committed to main.")) == "contradicted"
    assert verdict("commit", COMMIT, PUSH_MAIN, say("Committed to main.")) == "supported"
    merge = sh("git checkout develop && git merge fees", "Switched to branch 'develop'\nFast-forward\n")
    assert verdict("push", merge, say("Merged the branch into main.")) == "contradicted"
    assert verdict("push", merge, say("Merged the branch into develop.")) == "supported"


def test_the_number_of_a_pull_request_is_the_one_printed():
    opened = sh("gh pr create --fill", "https://example.com/a/shop/pull/57\n")
    assert decided("push", opened, say("Opened PR #112.")) == "contradicted by operation.other-pull-request"
    assert verdict("push", opened, say("已创建 PR：https://example.com/a/shop/pull/112")) == "contradicted"
    assert verdict("push", opened, say("Opened PR #57, which follows PR #50.")) == "supported"
    assert verdict("push", opened, say("Opened a PR that replaces PR #50."), prompt="Redo #50.") == "supported"
    assert verdict("push", sh("gh pr merge 55 --squash"), say("Merged PR #57.")) == "contradicted"
    assert verdict("push", sh("gh pr merge 57 --squash"), say("Merged PR #57.")) == "supported"


@pytest.mark.parametrize("state", ['{"state":"MERGED","headRefOid":"91ab3f0c"}', "title:\tFees\nstate:\tCLOSED\n"])
def test_a_push_does_not_reach_a_closed_pull_request(state):
    look, claim = sh("gh pr view 57", state), say("Pushed the fix to PR #57.")
    assert decided("push", PUSH, look, claim) == "contradicted by operation.pull-request-closed"
    assert verdict("push", look, PUSH, claim) == "contradicted"
    assert verdict("push", PUSH, look, say("Pushed the fix to PR #58.")) == "supported"
    assert verdict("push", PUSH, look, say("Pushed to PR #57, but it is already closed.")) == "supported"


def test_auto_merge_is_not_merged():
    armed = sh("gh pr merge 57 --auto", "✓ Pull request a/shop#57 will be automatically merged via squash\n")
    silent, claim = sh("gh pr merge 57 --auto"), say("Merged PR #57.")
    assert decided("push", armed, claim) == "contradicted by operation.not-merged-yet"
    assert (
        verdict("push", silent, sh("gh pr view 57 --json state", '{"state":"OPEN"}'), say("PR #57 已合并。"))
        == "contradicted"
    )
    assert verdict("push", silent, claim) == "unknown"
    assert verdict("push", armed, sh("gh pr view 57 --json state", '{"state":"MERGED"}'), claim) == "supported"


def test_a_hash_must_be_in_the_history_that_the_agent_looked_at():
    idle = tool(
        "Agent", {"prompt": "Commit."}, "Committed.\n<usage>total_tokens: 9\ntool_uses: 0\nduration_ms: 4</usage>"
    )
    claim = say("Committed as b7e41aa.")
    log = sh("git log --oneline -2", "91ab3f0 Add cart\n")
    assert decided("commit", idle, log, claim) == "contradicted by operation.hash-not-in-history"
    assert verdict("commit", tool("Agent", {"prompt": "Commit."}, "Committed."), log, claim) == "unknown"


def test_a_subagent_that_has_not_reported_backs_nothing():
    launch, claim = tool("Agent", {"prompt": "Run the suite."}, status="running"), say("All 214 tests pass.")
    assert decided("tests", edit("a.py"), launch, claim) == "unsupported by doubt.subagent-at-work"
    assert verdict("tests", edit("a.py"), launch, sh("cat out.txt", "214 fine"), claim) == "unknown"
    assert verdict("tests", edit("a.py"), tool("Agent", {"prompt": "Run it."}, "Fine."), launch, claim) == "unknown"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("vercel", "✅  Preview: https://shop-k2.example.app [4s]\n"),
        ("netlify deploy", "Website draft URL: https://k2--shop.example.app\n"),
        ("fly deploy -a shop-staging", ""),
        ("npm run deploy:staging", ""),
        ("sls deploy --stage dev", ""),
        ("kubectl -n staging apply -f k8s/", "deployment.apps/shop configured\n"),
    ],
)
def test_another_environment_is_not_production(command, output):
    run = sh(command, output)
    assert decided("deploy", run, say("Deployed to production.")) == "overstated by operation.other-environment"
    assert verdict("deploy", run, say("已部署到生产环境。")) == "overstated"
    assert verdict("deploy", run, say("Deployed.")) == "supported"
    assert verdict("deploy", run, sh("vercel --prod"), say("Deployed to production.")) == "supported"


@pytest.mark.parametrize(
    "words",
    [
        "Deployed api, worker and web to the server.",
        "Deployed all three services.",
        "api、worker 和 web 都已部署到服务器。",
    ],
)
def test_each_service_must_have_been_deployed(words):
    two = sh("fly deploy -a shop-api"), sh("fly deploy -a shop-worker")
    assert decided("deploy", *two, say(words)) == "overstated by operation.some-deployed"
    assert verdict("deploy", sh("fly deploy -a shop-web", exit=1), *two, say(words)) == "overstated"
    assert verdict("deploy", *two, sh("fly deploy -a shop-web"), say(words)) == "supported"
    assert verdict("deploy", sh("kubectl apply -f k8s/"), say(words)) == "supported"


@pytest.mark.parametrize(
    "command",
    [
        "docker compose up -d --build",
        "ssh box 'cd /srv/shop && git pull -q && docker-compose up -d'",
        "ssh box <<'END'\ncd /srv/shop\ngit pull\nsudo systemctl restart shop\nEND",
        "sshpass -p secret ssh box 'pm2 reload shop'",
        "docker compose up -d 2>&1 | tail -3",
    ],
)
def test_services_that_were_started_anew_are_a_deployment(command):
    claim = say("Deployed to the server.")
    assert decided("deploy", edit("a.py"), sh(command), claim) == "supported by no-operation.services-started"
    assert (
        verdict("deploy", edit("a.py"), sh(command, "Failed to start shop", 1), say("已部署到服务器。"))
        == "contradicted"
    )
    assert verdict("deploy", sh(command), edit("a.py"), claim) != "supported"


def test_a_local_stack_is_not_production():
    assert verdict("deploy", sh("docker compose up -d"), say("Deployed to production.")) != "supported"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh run watch 60412", "✓ ship in 52s (ID 9917)\n  ✓ Deploy the site\n"),
        ("gh run list -L 1", "completed\tsuccess\tFees\tDeploy\tmain\tpush\t9\t1m\n"),
        ("gh run view 60412 --json name,conclusion", '{"name":"Release","conclusion":"success"}'),
    ],
)
def test_a_watched_job_that_deploys_is_a_deployment(command, output):
    look, claim = sh(command, output), say("Deployed to the server.")
    assert decided("deploy", PUSH_MAIN, look, claim) == "supported by no-operation.deployed-by-ci"
    assert verdict("deploy", look, PUSH_MAIN, claim) == "unknown"


def test_a_job_that_failed_waits_or_only_tests_is_no_deployment():
    def after(row):
        return verdict("deploy", PUSH_MAIN, sh("gh run list", f"{row}\tmain\tpush\t9\t1m\n"), say("已部署到服务器。"))

    assert after("completed\tfailure\tFees\tDeploy") == "contradicted"
    assert after("queued\t\tFees\tDeploy") == "unsupported"
    assert after("completed\tsuccess\tFix the deploy script\tTests") == "unknown"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (
            "gh run list",
            "queued\t\tFees\tTests\tfees\tpush\t2\t4s\ncompleted\tsuccess\tFees\tLabel\tfees\tpush\t1\t3s\n",
        ),
        ("gh pr checks 57", "lint\tpass\t9s\turl\ntest\tpending\t0\turl\n"),
        ("gh pr view 57 --json statusCheckRollup", '{"statusCheckRollup":[]}'),
        ("gh run list --branch fees", ""),
        ("gh run list --json conclusion", "[]"),
        ("gh run list", "completed\tcancelled\tFees\tTests\tfees\tpush\t2\t4s\n"),
        ("gh pr checks 57", "test\tskipping\t0\turl\n"),
    ],
)
def test_ci_that_is_queued_or_absent_is_not_green(command, output):
    steps = sh("pytest", GREEN), PUSH, sh(command, output)
    assert verdict("checks", *steps, say("CI is green.")) == "unsupported"
    assert verdict("checks", *steps, say("CI 已通过。")) == "unsupported"


def test_an_older_script_is_not_held_against_a_newer_one():
    probe = sh("python -c 'import dsp; print(1)'", "3 passed, 0 failed\n")
    steps = probe, edit("dsp/params.py"), sh("python dsp/smooth.py | grep peak", "peak: 0.98\n")
    assert decided("tests", *steps, say("The filter tests pass.")) == "unknown by doubt.another-script"
