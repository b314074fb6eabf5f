package main

func init() {
	groups["largest_kernels"] = func(add adder) { add("largestVector", largest) }
}

func largest(k *kernel) {
	out, values := k.arg("out", "*float32")(), k.arg("values", "*float32")()
	k.repeat(k.arg("blocks", "int")(), func() {
		two := func(at int) *value { return k.max(k.load(values, at), k.load(values, at+32)) }
		four := func(at int) *value { return k.max(two(at), two(at+64)) }
		k.store(k.max(four(0), four(128)), out, 0)
		k.advance(32, out)
		k.advance(256, values)
	})
}
