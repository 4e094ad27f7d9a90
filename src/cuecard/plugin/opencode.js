// Passes opencode's events to cuecard. `cuecard install opencode` writes a copy of this file.
// Without cuecard it does nothing.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"

const COMMAND = ["cuecard", "hook", "--host", "opencode", "--todo-tool", "--resident"]
const EVENTS = ["session.created", "session.compacted", "session.idle"]

export const Cuecard = async ({ client, directory }, { onMissing } = {}) => {
  const held = new Set()
  let queue = Promise.resolve() // opencode does not wait for `event`, and order matters
  let kept // with --resident, one process answers line after line

  const start = () => {
    const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"] })
    const failed = new Promise((done) => child.on("error", () => done({})))
    child.on("error", () => onMissing?.())
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
    child.stdin.on("error", () => {})
    return { child, nextLine: async () => (await Promise.race([lines.next(), failed])).value }
  }

  const run = async (payload) => {
    const hook = kept ?? start()
    const stays = COMMAND.includes("--resident")
    const timer = setTimeout(() => hook.child.kill(), 10000)
    hook.child.stdin[stays ? "write" : "end"](`${JSON.stringify(payload)}\n`)
    const line = await hook.nextLine()
    clearTimeout(timer)
    kept = stays && line ? hook : undefined
    return line ?? "{}"
  }

  const tell = (hook, id, input, output) =>
    (queue = queue
      .then(async () => {
        const path = { id }
        const parent = (await client.session.get({ path })).data?.parentID
        if (input.type === "session.idle")
          output = (await client.session.messages({ path, query: { limit: 1 } })).data?.at(-1)
        const reply = JSON.parse(await run({ hook, session: id, parent, directory, input, output }))
        if (reply.toast)
          client.tui.showToast({ body: { message: reply.toast, variant: "info" } }).catch(() => {})
        return reply
      })
      .catch(() => ({})))

  return {
    "chat.message": async (input, output) => {
      const { text } = await tell("chat.message", input.sessionID, input, output)
      const last = output.parts.at(-1)
      if (!text || !last) return
      const { sessionID, messageID } = last
      output.parts.push({ id: `${last.id}c`, sessionID, messageID, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async (input, output) => {
      const { hold } = await tell("tool.execute.before", input.sessionID, input, output)
      if (!hold) return
      held.add(input.callID)
      throw new Error(hold)
    },
    "tool.execute.after": async (input, output) => {
      const { text } = await tell("tool.execute.after", input.sessionID, input, output)
      if (text && Array.isArray(output?.content)) output.content.push({ type: "text", text })
      else if (text && output) output.output += `\n\n${text}`
    },
    event: async ({ event }) => {
      const { sessionID, part } = event.properties ?? {}
      const failed = part?.state?.status === "error" && !held.delete(part.callID)
      if (!failed && !EVENTS.includes(event.type)) return
      const { prompt } = await tell("event", sessionID ?? part?.sessionID, event)
      if (prompt) await client.session.promptAsync({ path: { id: sessionID }, body: prompt }).catch(() => {})
    },
  }
}
