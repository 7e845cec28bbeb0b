package platform

// A Refusal is something that a confined runtime has asked for, and that its grants do not have. It may not exist at all.
type Refusal struct {
	Need Need
	// Name is that of the file, variable or program, if there is one. A path is absolute.
	Name string
}

// A Need is what a runtime wants to do.
type Need uint8

// The needs.
const (
	ToRead Need = iota
	ToWrite
	ToSeeVariable
	ToStartProgram
	ToUseSocket
	// LastNeed bounds them.
	LastNeed = ToUseSocket
)

// Refuse reports a refusal. Nil grants, which are those of a runtime that is not confined, have none.
func (g *Grants) Refuse(need Need, name string) {
	if g != nil && g.Refused != nil {
		g.Refused(Refusal{need, name})
	}
}

// checkChange says why a place cannot be changed, and reports that.
func (f *FileSystem) checkChange(p place, last linkPolicy) error {
	err := p.checkWritable(last)
	if err != nil {
		f.grants.Refuse(ToWrite, p.name)
	}
	return err
}

// NoteListed reports that the runtime has been given the result of List, which is not all that the system has there.
func (f *FileSystem) NoteListed(name string) { f.grants.Refuse(ToRead, f.locate(name).name) }
