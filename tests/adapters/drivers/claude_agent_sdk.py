import asyncio
import base64
import os
from dataclasses import replace

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    ToolAnnotations,
    create_sdk_mcp_server,
    tool,
)

from cuecard.hosts.claude_agent_sdk import with_cuecard
from tests.adapters.drivers import base


class Driver(base.Driver):
    modes = ("async", "stream")
    gaps = {  # noqa: RUF012
        "ephemeral": "it places and keeps hook text itself",
        "order": "it tells of calls as they end",
    }

    def start(self, engine):
        # Only such tools are run side by side.
        @tool("work", "Work on a file.", {"path": str}, ToolAnnotations(readOnlyHint=True))
        async def work(args):
            if "png" in args["path"]:
                return {
                    "content": [
                        {
                            "type": "image",
                            "data": base64.b64encode(base.PNG).decode(),
                            "mimeType": "image/png",
                        }
                    ]
                }
            text = await asyncio.to_thread(self.work, args["path"])
            return {"content": [{"type": "text", "text": text}]}

        async def own(payload, id, context):
            self.own_hook.append(payload["tool_name"])
            return {}

        env = {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "k",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        env |= {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CONFIG_DIR": os.path.abspath("../claude"),
        }
        theirs = ClaudeAgentOptions(
            model=base.CLAUDE,
            tools=[],
            env=env,
            allowed_tools=["mcp__own__work"],
            system_prompt="Work.",
            mcp_servers={"own": create_sdk_mcp_server("own", tools=[work])},
            hooks={"PreToolUse": [HookMatcher(hooks=[own])]},
        )
        self.agent_options = with_cuecard(theirs, engine, **self.options)

    async def arun(self, prompt, conversation, stream):
        options = replace(
            self.agent_options,
            resume=self.history[conversation] or None,
            include_partial_messages=stream,
        )
        async with ClaudeSDKClient(options) as client:
            await client.query(prompt)
            result = [message async for message in client.receive_response()][-1]
        self.history[conversation] = result.session_id
        return result.result

    def compact(self, conversation):
        self.run("/compact", conversation)
