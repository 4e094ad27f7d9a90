// Written by docs/generate.py.
import { join } from "node:path"
import { Cuecard as hooks } from "./opencode.js"

const MISSING = "The cuecard plugin does nothing until the cuecard program is on PATH. It is on no package index: run pipx install . in a checkout of the repository that the plugin came from."

export const Cuecard = async (input) => {
  let told
  const body = { message: MISSING, variant: "warning" }
  const onMissing = () => (told ??= input.client.tui.showToast({ body }).catch(() => {}))
  const config = async (config) => {
    const paths = [...(config.skills?.paths ?? []), join(import.meta.dirname, "extension/skills")]
    config.skills = { ...config.skills, paths }
  }
  return { ...(await hooks(input, { onMissing })), config }
}
