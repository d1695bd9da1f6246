const TOOLS = {
  run: ({ command }) => ({ name: 'Bash', input: { command } }),
  write: ({ path, content }) => ({ name: 'Write', input: { file_path: path, content } }),
  read: ({ path }) => ({ name: 'Read', input: { file_path: path } }),
  ask: ({ question, labels }) => {
    const options = labels.map((label) => ({ label, description: label }));
    return {
      name: 'AskUserQuestion',
      input: { questions: [{ question, header: 'Choice', options, multiSelect: false }] },
    };
  },
};

/** Anthropic's Messages API, to and from the plain messages and replies of model.ts. */
export const anthropicWire = {
  accepts: (path) => path === '/v1/messages',

  decode({ messages, tools }) {
    return { hasTools: tools?.length > 0, messages: messages.flatMap(decodeMessage) };
  },

  encode(reply, { model }) {
    if (reply.kind === 'error') {
      const body = JSON.stringify({ type: 'error', error: { type: 'api_error', message: reply.message } });
      return { status: reply.status, type: 'application/json', body };
    }
    const isText = reply.kind === 'say';
    const { name, input } = isText ? {} : TOOLS[reply.kind](reply);
    const usage = { input_tokens: 1, output_tokens: 1 };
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
};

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
