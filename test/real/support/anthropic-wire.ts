const ERROR_TYPES = { 400: 'invalid_request_error', 401: 'authentication_error', 429: 'rate_limit_error' };

/**
 * Anthropic's Messages API, to and from the plain messages and replies of model.ts. `tools` turns each kind of action
 * into the { name, input } of a CLI's own tool.
 */
export const anthropicWire = (tools) => ({
  accepts: (path) => path === '/v1/messages',

  decode({ messages, tools: offered }) {
    return { hasTools: offered?.length > 0, messages: messages.flatMap(decodeMessage) };
  },

  encode(reply, { model }) {
    if (reply.kind === 'error') {
      const body = JSON.stringify({
        type: 'error',
        error: { type: ERROR_TYPES[reply.status] ?? 'api_error', message: reply.message },
      });
      return { status: reply.status, type: 'application/json', headers: reply.headers, body };
    }
    const isText = reply.kind === 'say';
    const { name, input } = isText ? {} : tools[reply.kind](reply);
    const usage = {
      input_tokens: reply.usage.input,
      cache_read_input_tokens: reply.usage.cached,
      output_tokens: reply.usage.output,
    };
    const events = {
      message_start: {
        message: { id: `msg_${reply.id}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      content_block_start: {
        index: 0,
        content_block: isText ? { type: 'text', text: '' } : { type: 'tool_use', id: reply.id, name, input: {} },
      },
      content_block_delta: {
        index: 0,
        delta: isText
          ? { type: 'text_delta', text: reply.text }
          : { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      },
      content_block_stop: { index: 0 },
      message_delta: { delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage },
      message_stop: {},
    };
    const body = Object.entries(events)
      .map(([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
      .join('');
    return { status: 200, type: 'text/event-stream', body };
  },
});

function decodeMessage({ role, content }) {
  return blocksOf(content).flatMap((block) => {
    if (block.type === 'tool_use') return { from: 'model', text: JSON.stringify(block.input) };
    if (block.type === 'tool_result') {
      const text = blocksOf(block.content).map((part) => part.text);
      return { from: 'tool', id: block.tool_use_id, text: text.join('\n'), failed: block.is_error === true };
    }
    if (block.type !== 'text') return [];
    if (role === 'assistant') return { from: 'model', text: block.text };
    return { from: role === 'system' || block.text.startsWith('<system-reminder>') ? 'cli' : 'user', text: block.text };
  });
}

function blocksOf(content) {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
}
