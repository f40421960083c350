package severity

func (a *assessment) followTraces() {}
