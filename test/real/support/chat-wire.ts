/** How the CLIs tell their model that a call failed or was not run. */
const FAILED = /exit code:? [1-9]|rejected|cancel|aborted|interrupted|ERROR: Tool|changes nothing|was discarded/i;

/**
 * OpenAI's Chat Completions API, to and from the plain messages and replies of model.ts. `tools` turns each kind of
 * action into the { name, input } of a CLI's own tool.
 */
export const chatWire = (tools) => ({
  accepts: (path) => path === '/v1/chat/completions',

  decode({ messages, tools: offered }) {
    return { hasTools: offered?.length > 0, messages: withReasons(messages.flatMap(decodeMessage)) };
  },

  encode(reply, { model, stream }) {
    if (reply.kind === 'error') {
      const body = JSON.stringify({ error: { message: reply.message } });
      // These CLIs have retries that cannot be switched off, and this keeps them short.
      return {
        status: reply.status,
        type: 'application/json',
        headers: { 'retry-after': '1', ...reply.headers },
        body,
      };
    }
    const call = reply.kind !== 'say' && tools[reply.kind](reply);
    const toolCall = call && {
      index: 0,
      id: reply.id,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.input) },
    };
    const message = { role: 'assistant', ...(call ? { tool_calls: [toolCall] } : { content: reply.text }) };
    const { input, cached, output } = reply.usage;
    const usage = {
      prompt_tokens: input + cached,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: output,
      total_tokens: input + cached + output,
    };
    const ending = { index: 0, finish_reason: call ? 'tool_calls' : 'stop' };
    const json = (object, fields) => JSON.stringify({ id: `chat_${reply.id}`, object, created: 0, model, ...fields });
    if (!stream)
      return {
        status: 200,
        type: 'application/json',
        body: json('chat.completion', { choices: [{ ...ending, message }], usage }),
      };
    const chunks = [{ choices: [{ index: 0, delta: message }] }, { choices: [{ ...ending, delta: {} }], usage }];
    const events = [...chunks.map((chunk) => json('chat.completion.chunk', chunk)), '[DONE]'];
    return { status: 200, type: 'text/event-stream', body: events.map((data) => `data: ${data}\n\n`).join('') };
  },
});

function decodeMessage({ role, content, tool_calls: calls = [], tool_call_id: id }) {
  const texts = typeof content === 'string' ? [content] : (content ?? []).flatMap(({ text }) => text ?? []);
  if (role === 'tool') return { from: 'tool', id, text: texts.join('\n'), failed: FAILED.test(texts.join('\n')) };
  if (role === 'assistant')
    return [...texts.filter(Boolean), ...calls.map((call) => call.function.arguments)].map((text) => ({
      from: 'model',
      text,
    }));
  if (role !== 'user') return [];
  return texts.flatMap((text) => {
    const words = text.replace(/<(current_datetime|system[-_]reminder)>.*?<\/\1>/gs, '').trim();
    return words ? { from: 'user', text: words } : [];
  });
}

/** ACP has no room for a reason in a refusal, so klique's comes as the next message. To the model it is the call's result. */
function withReasons(messages) {
  const joined = [];
  for (const message of messages) {
    const isReason = message.from === 'user' && message.text.startsWith('klique refused permission ');
    const result = isReason && joined.findLast(({ from }) => from === 'tool');
    if (result) Object.assign(result, { text: `${result.text}\n${message.text}`, failed: true });
    else joined.push(message);
  }
  return joined;
}
