"""A complete store of your own, which keeps its documents in a dict."""

import json
import threading
import time

import cuecard


class DictStore:
    blocking = False  # True if it does input or output: async code then calls it from a thread

    def __init__(self):
        self.rows = {}
        self.lock = threading.RLock()

    def get(self, key):
        row = self.rows.get(key)
        return json.loads(row[1]) if row else None

    def update(self, key, change):
        with self.lock:
            new, result = change(self.get(key))
            if new is not None:
                self.rows[key] = (time.time(), json.dumps(new))
            return result

    def delete(self, key):
        self.rows.pop(key, None)

    def recent(self, prefix, seconds):
        since = time.time() - seconds
        rows = sorted(self.rows.items(), key=lambda item: item[1][0], reverse=True)
        return [
            (k, json.loads(text)) for k, (at, text) in rows if at > since and k.startswith(prefix)
        ]

    def close(self):
        pass


if __name__ == "__main__":
    session = cuecard.Engine(store=DictStore()).session("chat-42")
    session.set_plan([{"content": "Write tests", "status": "pending"}])
    print(cuecard.render(session.stop("All done.")))
