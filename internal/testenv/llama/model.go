package llama

import (
	_ "embed"
	"fmt"
	"slices"
)

// The model's one layer is all zeros, so its next token depends only on the
// last. Each token's embedding selects one of the rules below, and the output
// matrix holds each rule's ranking of the vocabulary. The server takes the
// first in that ranking that its grammar allows. The layer is a Mamba block
// because attention, even over zeros, takes quadratic time on a long prompt.

const (
	contextLength = 1 << 18 // in tokens, and nearly every token is one byte
	width         = 8       // of an embedding, which bounds the number of rules
)

// These tokens must match the chat template.
const (
	endTurn  = "<|end|>"
	openCall = "<call>"
	toAnswer = "<|assistant|>"
	// One token spans the end of the user's turn and the start of the reply,
	// which is how a model with no memory knows that there are tools.
	toCall = "<|use_tools|>" + toAnswer
)

//go:embed chat.jinja
var chatTemplate string

type rule struct {
	after  string   // the last token
	prefer []string // what to put ahead of finish, best first
}

var rules = []rule{
	{}, // after any other token
	{toCall, []string{openCall}},
	{toAnswer, []string{Answer}},
	{`"`, []string{"a"}},
	{"a", []string{`"`, "a"}},
}

// finish ranks tokens by how soon they bring a reply to its end. A "<" starts
// the tag that closes a call, where a "," would start another call.
var finish = []string{endTurn, "}", "]", "<", ",", `"`, "1", "a"}

// Token types, as GGUF numbers them.
const (
	normalToken  int32 = 1
	controlToken int32 = 3
	addedToken   int32 = 4
	byteToken    int32 = 6
)

// scriptedModel returns the model as a GGUF file.
func scriptedModel() []byte {
	var (
		texts, names []string // what a token stands for, and how the file spells it
		types        []int32
	)
	add := func(text, name string, typ int32) {
		texts, names, types = append(texts, text), append(names, name), append(types, typ)
	}
	for b := range 256 {
		add(string([]byte{byte(b)}), fmt.Sprintf("<0x%02X>", b), byteToken)
	}
	add(" ", "▁", normalToken)
	add(Answer, Answer, normalToken)
	add(openCall, openCall, addedToken)
	for _, text := range []string{endTurn, toAnswer, toCall} {
		add(text, text, controlToken)
	}
	end := uint32(slices.Index(texts, endTurn))

	embedding, output := zeros(width, len(texts)), zeros(width, len(texts))
	for id, text := range texts {
		selected := max(0, slices.IndexFunc(rules, func(r rule) bool { return r.after == text }))
		embedding.values[id*width+selected] = 1
		for i, r := range rules {
			output.values[id*width+i] = r.score(text)
		}
	}
	norm := tensor{[]int{width}, slices.Repeat([]float32{1}, width)}

	const kernel, inner, state, rank = 4, 2 * width, 16, 1
	var f gguf
	f.set("general.architecture", "mamba")
	f.set("mamba.context_length", uint32(contextLength))
	f.set("mamba.embedding_length", uint32(width))
	f.set("mamba.block_count", uint32(1))
	f.set("mamba.attention.layer_norm_rms_epsilon", float32(1e-6))
	f.set("mamba.ssm.conv_kernel", uint32(kernel))
	f.set("mamba.ssm.inner_size", uint32(inner))
	f.set("mamba.ssm.state_size", uint32(state))
	f.set("mamba.ssm.time_step_rank", uint32(rank))
	f.set("tokenizer.chat_template", chatTemplate)
	f.set("tokenizer.ggml.model", "llama")
	f.set("tokenizer.ggml.tokens", names)
	f.set("tokenizer.ggml.token_type", types)
	f.set("tokenizer.ggml.eos_token_id", end)
	f.set("tokenizer.ggml.add_bos_token", false)
	f.set("tokenizer.ggml.add_space_prefix", false)
	f.add("token_embd.weight", embedding)
	f.add("output.weight", output)
	f.add("output_norm.weight", norm)
	f.add("blk.0.attn_norm.weight", norm)
	f.add("blk.0.ssm_in.weight", zeros(width, 2*inner))
	f.add("blk.0.ssm_conv1d.weight", zeros(kernel, inner))
	f.add("blk.0.ssm_conv1d.bias", zeros(inner))
	f.add("blk.0.ssm_x.weight", zeros(inner, rank+2*state))
	f.add("blk.0.ssm_dt.weight", zeros(rank, inner))
	f.add("blk.0.ssm_dt.bias", zeros(inner))
	f.add("blk.0.ssm_a", zeros(state, inner))
	f.add("blk.0.ssm_d", zeros(inner))
	f.add("blk.0.ssm_out.weight", zeros(inner, width))
	return f.bytes()
}

// score is higher for a token that the rule would sooner say. Where the
// grammar allows no ranked token, printable bytes come first, in ASCII order.
func (r rule) score(text string) float32 {
	ranking := slices.Concat(r.prefer, finish)
	if i := slices.Index(ranking, text); i >= 0 {
		return float32(len(ranking) - i)
	}
	if len(text) == 1 && text > " " {
		return -float32(text[0])
	}
	return -256
}
