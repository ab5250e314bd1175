package tenon

import "sync"

// A pool bounds the jobs that run at once, and starts them in order.
type pool struct {
	mu      sync.Mutex
	running int
	queue   []func()
}

func (p *pool) add(limit int, work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running >= limit {
		p.queue = append(p.queue, work)
		return
	}
	p.running++
	go work()
}

// next passes a finished or abandoned job's place on.
func (p *pool) next() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 {
		p.running--
		return
	}
	go p.queue[0]()
	p.queue = p.queue[1:]
}
