package dev.colonnade.planner;

import dev.colonnade.Scala;
import dev.colonnade.substrait.Demand;
import dev.colonnade.substrait.NodeContext;
import dev.colonnade.substrait.RelTranslator;
import dev.colonnade.substrait.Relation;
import org.apache.spark.sql.execution.ProjectExec;

final class ProjectConverter implements OperatorConverter<ProjectExec>, RelTranslator<ProjectExec> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<ProjectExec> operator() {
    return ProjectExec.class;
  }

  @Override
  public Conversion convert(ProjectExec node, Demand demand, Planner planner) {
    return planner.operator(node, this, demand, Planner.inputDemand(node, demand));
  }

  @Override
  public Relation translate(ProjectExec node, NodeContext context) {
    return context.project(
        context.input(node.child(), node.references()), Scala.list(node.expressions()));
  }
}
