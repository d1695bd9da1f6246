const STATUSES = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED' };

/** The Gemini API, to and from the plain messages and replies of model.ts. `tools` gives each action's { name, args }. */
export const geminiWire = (tools) => ({
  accepts: (path) => /:(streamG|g)enerateContent$/.test(path),

  decode({ contents, tools: offered }) {
    const hasTools = offered?.some(({ functionDeclarations }) => functionDeclarations?.length > 0);
    return {
      hasTools,
      messages: contents.flatMap(({ role, parts }) => parts.flatMap((part) => decodePart(role, part))),
    };
  },

  encode(reply, _, url) {
    if (reply.kind === 'error') {
      const { status: code, message, details } = reply;
      const body = JSON.stringify({ error: { code, message, status: STATUSES[code] ?? 'INTERNAL', details } });
      return { status: code, type: 'application/json', headers: reply.headers, body };
    }
    const { input, cached, output } = reply.usage;
    const part =
      reply.kind === 'say' ? { text: reply.text } : { functionCall: { id: reply.id, ...tools[reply.kind](reply) } };
    const body = JSON.stringify({
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP', index: 0 }],
      usageMetadata: {
        promptTokenCount: input + cached,
        cachedContentTokenCount: cached,
        candidatesTokenCount: output,
        totalTokenCount: input + cached + output,
      },
    });
    return url.includes(':stream')
      ? { status: 200, type: 'text/event-stream', body: `data: ${body}\n\n` }
      : { status: 200, type: 'application/json', body };
  },
});

function decodePart(role, { text, functionCall, functionResponse }) {
  if (functionCall) return { from: 'model', text: JSON.stringify(functionCall.args) };
  if (functionResponse) {
    const { output, error } = functionResponse.response;
    // The CLI puts the tool's name before the call's id.
    const id = /call_\d+/.exec(functionResponse.id)?.[0];
    return {
      from: 'tool',
      id,
      text: error ?? output,
      failed: error !== undefined || /^Exit Code: [1-9]/m.test(output),
    };
  }
  if (text === undefined) return [];
  if (role === 'model') return { from: 'model', text };
  return { from: text.startsWith('<session_context>') ? 'cli' : 'user', text };
}
