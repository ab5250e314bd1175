package fleet

// For replaying recorded histories.
const WorkflowName = workflowName

var Workflow = converse
