"""Builds plans, and what verifiers print."""

import json


def step(name, *rules, status="PENDING", **more):
    return {"id": name, "objective": f"Deliver {name}", "status": status, **more, "verify": list(rules)}


def command(cmd, **expect):
    return {"type": "command", "cmd": cmd} | ({"expect": expect} if expect else {})


def exists(file):
    return {"type": "file_exists", "file": file}


def contains(file, pattern):
    return {"type": "file_contains", "file": file, "pattern": pattern}


def text(*steps, **more):
    return json.dumps(
        {"version": 1, "current_step": steps[0]["id"], "steps": steps} | more, indent=2, ensure_ascii=False
    )


def printed(**statuses):
    blocks = [f"STEP {name}:\n→ Status: {status}\n\n" for name, status in statuses.items()]
    return "".join(blocks) + f"OVERALL: {'OK' if set(statuses.values()) <= {'VERIFIED'} else 'FAILED'}\n"
