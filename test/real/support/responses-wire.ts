const SUCCEEDED = /^(Process exited with code|Exit code:) 0$|^Process running/m;

/**
 * OpenAI's Responses API, to and from the plain messages and replies of model.ts. `tools` turns each kind of action
 * into the { name, input } of a CLI's own tool.
 */
export const responsesWire = (tools) => ({
  accepts: (path) => path === '/v1/responses',

  decode({ input, tools: offered }) {
    return { hasTools: offered?.length > 0, messages: input.flatMap(decodeItem) };
  },

  encode(reply) {
    if (reply.kind === 'error') {
      const body = JSON.stringify({ error: { message: reply.message, ...reply.fields } });
      return { status: reply.status, type: 'application/json', headers: reply.headers, body };
    }
    const { input, cached, output } = reply.usage;
    const usage = {
      input_tokens: input + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      total_tokens: input + cached + output,
    };
    const id = `resp_${reply.id}`;
    const events = {
      'response.created': { response: { id } },
      'response.output_item.done': { item: encodeItem(reply, tools) },
      'response.completed': { response: { id, usage } },
    };
    const body = Object.entries(events)
      .map(([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
      .join('');
    return { status: 200, type: 'text/event-stream', body };
  },
});

function encodeItem(reply, tools) {
  if (reply.kind === 'say') {
    const content = [{ type: 'output_text', text: reply.text }];
    return { type: 'message', role: 'assistant', id: `msg_${reply.id}`, content };
  }
  const { name, input } = tools[reply.kind](reply);
  return { type: 'function_call', call_id: reply.id, name, arguments: JSON.stringify(input) };
}

function decodeItem({ type, role, content, call_id: id, output, arguments: input }) {
  if (type === 'function_call') return { from: 'model', text: input };
  if (type === 'function_call_output') {
    const text = typeof output === 'string' ? output : output.map((part) => part.text).join('\n');
    // The API has no field for a failure.
    return { from: 'tool', id, text, failed: !SUCCEEDED.test(text) };
  }
  if (type !== 'message') return [];
  return content.map(({ text }) => {
    if (role === 'assistant') return { from: 'model', text };
    return { from: role === 'user' && !/^<\w+>/.test(text) ? 'user' : 'cli', text };
  });
}
