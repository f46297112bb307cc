import { serve } from '../../../cli/terminal/loopback-server.ts';

const stream = (events) => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  body: events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
});

/** A tool's result is text, or a list of blocks of text. */
const text = (result) => (typeof result === 'string' ? result : result.map((block) => block.text ?? '').join('\n'));

/** Anthropic's Messages API, which Claude Code calls. */
function messagesReply({ model, messages, tools = [] }, { tool, args }) {
  const result = messages.flatMap(({ content }) => content).find(({ type }) => type === 'tool_result');
  const name = tools.find((offered) => offered.name.endsWith(tool))?.name;
  const isCall = name && !result;
  const [content_block, delta] = isCall
    ? [
        { type: 'tool_use', id: 'toolu_1', name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(args) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: result ? text(result.content) : `${tool} was not offered` },
      ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  return stream([
    { type: 'message_start', message: { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], usage } },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: isCall ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]);
}

/** OpenAI's Responses API, which Codex calls. It offers each server's tools in a namespace. */
function responsesReply({ input, tools = [] }, { tool, args }) {
  const result = input.find(({ type }) => type === 'function_call_output');
  const namespace = tools.find((offered) => offered.tools?.some(({ name }) => name === tool))?.name;
  const content = [{ type: 'output_text', text: result ? text(result.output) : `${tool} was not offered` }];
  const item =
    namespace && !result
      ? { type: 'function_call', call_id: 'call_1', namespace, name: tool, arguments: JSON.stringify(args) }
      : { type: 'message', role: 'assistant', content };
  return stream([
    { type: 'response.created', response: { id: 'resp_1' } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: 'resp_1' } },
  ]);
}

const REPLIES = { '/v1/messages': messagesReply, '/v1/responses': responsesReply };

/** A scripted model. Whatever it is asked, it calls `tool` with `args`, and then tells the user the result word for word. */
export function startModel(call) {
  return serve(0, ({ target, body }) => {
    const reply = REPLIES[target.split('?')[0]];
    return reply ? reply(JSON.parse(body), call) : { status: 404 };
  });
}
