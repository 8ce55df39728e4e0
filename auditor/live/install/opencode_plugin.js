// Written by `auditor install opencode`, which replaces any change. It passes OpenCode's events to `auditor hook`.
import { spawn } from "node:child_process"

const SETTINGS = {}

/** Runs one hook and gives its answer. Whatever goes wrong, the answer is empty and OpenCode goes on. */
function run(hook, payload) {
  const [shell, flag] = process.platform === "win32" ? ["powershell", "-Command"] : ["sh", "-c"]
  return new Promise((resolve) => {
    const options = { cwd: payload.cwd, timeout: hook.timeout * 1000, stdio: ["pipe", "pipe", "ignore"] }
    const child = spawn(shell, [flag, hook.command], options)
    let output = ""
    child.stdout.on("data", (data) => (output += data))
    child.on("error", () => resolve(""))
    child.on("close", () => resolve(output))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  })
    .then((output) => JSON.parse(output))
    .catch(() => ({}))
}

export const Auditor = async ({ client, directory }) => {
  const interrupted = new Set()

  async function fire(event, session, fields = {}) {
    const payload = { client: "opencode", hook_event_name: event, session_id: session, cwd: directory, ...fields }
    const groups = (SETTINGS.hooks?.[event] ?? []).filter(({ matcher }) => !matcher || matcher === fields.tool_name)
    const answers = await Promise.all(groups.flatMap(({ hooks }) => hooks).map((hook) => run(hook, payload)))
    const answer = Object.assign({}, ...answers)
    if (answer.systemMessage) {
      await client.tui.showToast({ body: { message: answer.systemMessage, variant: "warning", duration: 15000 } })
    }
    return answer
  }

  async function stop(id) {
    // A subagent's work is checked as a part of its parent's.
    if (interrupted.delete(id) || (await client.session.get({ path: { id } })).data?.parentID) return
    const { reason } = await fire("Stop", id)
    if (!reason) return
    const { data: messages } = await client.session.messages({ path: { id } })
    const { agent, model } = messages.findLast(({ info }) => info.role === "user").info
    await client.session.promptAsync({ path: { id }, body: { agent, model, parts: [{ type: "text", text: reason }] } })
  }

  const call = (input, args) => ({ tool_name: input.tool, tool_call_id: input.callID, tool_input: args })

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created") await fire("SessionStart", properties.info.id)
      if (type === "session.error") interrupted.add(properties.sessionID)
      if (type === "session.idle") await stop(properties.sessionID)
    },
    async "chat.message"(input) {
      interrupted.delete(input.sessionID)
    },
    async "tool.execute.before"(input, output) {
      const { reason } = await fire("PreToolUse", input.sessionID, call(input, output.args))
      if (reason) throw new Error(reason)
    },
    async "tool.execute.after"(input, output) {
      const { hookSpecificOutput } = await fire("PostToolUse", input.sessionID, call(input, input.args))
      if (hookSpecificOutput) output.output += `\n\n${hookSpecificOutput.additionalContext}`
    },
  }
}
